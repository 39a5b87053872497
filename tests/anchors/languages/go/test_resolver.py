def test_go_imports_the_files_whose_names_it_uses(graph_of):
    graph = graph_of(
        {
            "api/go.mod": "module example.com/api // why\nreplace (\n  old.io/lib => ../lib\n)",
            "api/main.go": 'package main\nimport ("fmt"; "example.com/api/go-db"; _ "old.io/lib")\n'
            "func main() { db.Open() }",
            "api/go-db/open.go": "package db\nfunc Open() {}",
            "api/go-db/other.go": "package db\nfunc Other() {}",
            "lib/a.go": "package lib",
            "lib/lib.go": "package lib",
        }
    )
    assert graph.imports("api/main.go") == ["api/go-db/open.go", "lib/lib.go"]
    assert graph.external("api/main.go") == ["fmt"]
