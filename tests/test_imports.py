import grimp
import networkx


def test_no_files_import_each_other():
    graph = grimp.build_graph("headwater", cache_dir=None)
    imports = [(module, other) for module in graph.modules for other in graph.find_modules_directly_imported_by(module)]
    assert len(imports) > 1000
    assert [
        group for group in networkx.strongly_connected_components(networkx.DiGraph(imports)) if len(group) > 1
    ] == []
