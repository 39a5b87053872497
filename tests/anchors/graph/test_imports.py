def test_what_is_missing_or_ambiguous_is_counted_and_not_guessed(graph_of):
    graph = graph_of(
        {
            "a.ts": "import './gone'; import '@/db'; import 'react'; const f = x => x.save()",
            "db.ts": "export function save() {}",
            "app/main.py": "import shared\nfrom ....far import x",
            **{
                f"{home}/{name}": ""
                for home in ("one", "two")
                for name in ("setup.py", "shared.py")
            },
        }
    )
    assert graph.unresolved == {"imports": 4, "calls": 1}
    assert graph.unresolved_imports("a.ts") == ["./gone", "@/db"]
    assert not graph.dependencies("a.ts")
    assert not graph.dependencies("app/main.py")
