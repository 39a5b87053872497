from dataclasses import replace

import pytest

from intents.model import Key
from tests.anchors.languages.java import shop
from tests.anchors.languages.java.shop import CONTROLLER, FILES, ORDER, POOL, SERVICE, SETTINGS, pom
from tests.anchors.pack.shop import BRANCH, intent, made


def targets(graph, path, kind):
    return {(e.target, e.target_symbol) for e in graph.edges_from(path) if e.kind == kind}


def test_imports_and_calls_reach_across_modules(graph_of):
    graph = graph_of(FILES)
    assert graph.imports(CONTROLLER) == [shop.MAPPER, shop.REPOSITORY, ORDER, SERVICE]
    assert graph.external(CONTROLLER) == ["org.springframework.beans.factory.annotation.Value"]
    assert targets(graph, CONTROLLER, "call") == {
        (SERVICE, "OrderService.place"),
        (SERVICE, "OrderService.label"),
        (ORDER, "Order"),
        (ORDER, "Order.Line"),
    }


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_files_as_windows_saves_them_give_the_same_graph(graph_of, encoding):
    def saved(path, text):
        if path.endswith(".xml"):
            text = f'<?xml version="1.0" encoding="{encoding.removesuffix("-sig")}"?>{text}'
        elif path.endswith(".java"):
            text = f"/* 订单服务，负责创建和取消用户的订单 */ {text}"
        return text.replace("\n", "\r\n").encode(encoding)

    clean = graph_of(FILES)
    expected = {path: clean.edges_from(path) for path in FILES}
    graph = graph_of({path: saved(path, text) for path, text in FILES.items()})
    assert {path: graph.edges_from(path) for path in FILES} == expected


def test_a_package_needs_no_import_even_from_its_tests(graph_of):
    test = "src/test/java/a/ATest.java"
    graph = graph_of(
        {
            "src/main/java/a/A.java": "package a; class A extends Base {}",
            "src/main/java/a/Others.java": "package a; class Base { void run() {} }",
            test: "package a; @For(A.class) class ATest { void t(A a) { a.run(); } }",
        }
    )
    assert targets(graph, test, "call") == {("src/main/java/a/Others.java", "Base.run")}
    assert targets(graph, test, "reference") == {("src/main/java/a/A.java", "A")}


@pytest.mark.parametrize(
    ("name", "needing", "empty"),
    [
        ("pom.xml", lambda own, other: pom(own, f"x:{other}"), pom),
        ("build.gradle", lambda _, other: f"api project(':{other}')", lambda _: "//"),
        ("build.gradle.kts", lambda _, other: f"api(projects.{other})", lambda _: "//"),
    ],
)
def test_of_two_classes_with_one_name_the_dependency_is_meant(graph_of, name, needing, empty):
    user, twin = "app/src/main/java/b/B.java", "{}/src/main/java/a/A.java"
    graph_of(
        {twin.format(each): "package a; public class A {}" for each in ("one", "two")}
        | {f"{each}/{name}": empty(each) for each in ("one", "two")}
        | {user: "package b; import a.A; class B {}"}
    )
    for needed in ("two", "one"):
        graph = graph_of({f"app/{name}": needing("app", needed)})
        assert graph.imports(user) == [twin.format(needed)]


def test_a_key_is_tied_to_its_reader_however_it_is_spelled(graph_of):
    graph = graph_of(FILES)
    assert targets(graph, CONTROLLER, "setting") == {(SETTINGS, "shop.page-size")}
    assert targets(graph, POOL, "setting") == {
        (SETTINGS, "shop.pool.max-idle"),
        (SETTINGS, "prod.shop.pool.max_idle"),
    }
    graph = graph_of({SETTINGS: "shop.page_size: 5"})
    assert targets(graph, CONTROLLER, "setting") == {(SETTINGS, "shop.page_size")}


def test_a_decision_about_a_key_pulls_its_reader_into_the_pack(repository):
    # Enough classes that are used more to fill the pack.
    crowd = {
        f"{shop.WEB}/Part{n}.java": f"package com.example.shop; public class Part{n} {{"
        + "".join(f"public void step{m}(Part{m} part) {{ part.step{n}(this); }}" for m in range(30))
        + "}"
        for n in range(30)
    }
    repository.commit("Start", FILES | crowd)
    repository.branch(BRANCH)
    repository.commit("Edit", {f"{shop.WEB}/Part0.java": crowd[f"{shop.WEB}/Part0.java"] + "\n"})
    unbound = intent(subjects=("connection",))
    keys = (Key(SETTINGS, "shop.pool.max-idle"),)
    bound = replace(unbound, decision=replace(unbound.decision, keys=keys))
    assert "class PoolProperties" in made(repository.path, bound).text
    assert "class PoolProperties" not in made(repository.path, unbound).text


def test_a_pack_shows_the_key_that_an_edited_class_reads(repository):
    reader = next(path for path in FILES if path.endswith("PoolProperties.java"))
    repository.commit("Start", FILES)
    repository.branch(BRANCH)
    repository.commit("Edit", {reader: FILES[reader] + "\n"})
    edges = made(repository.path).pack.relationship_anchors
    assert any(edge.kind == "setting" and SETTINGS in edge.targets[0] for edge in edges)
