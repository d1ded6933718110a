"""A query over files, each of which is read as it would be on its own."""

from __future__ import annotations

from pathlib import Path

from sqltree.core.secrecy import shown
from sqltree.data.sources.files import open_files
from sqltree.data.sources.given import Files
from sqltree.engines.duckdb import DuckDBEngine
from sqltree.engines.duckdb_plans import OWN_VIEW, path_in, query_text, syntax_tree
from sqltree.system.origin import Origin


def with_files_opened(
    engine: DuckDBEngine, sql: str, scratch: Path, part: int
) -> tuple[str, list[Origin]]:
    """The query with a view in place of each path, and the origins of those.

    DuckDB's own reader would take `yes` for a boolean, and a Delta table for all of its files.
    Each `part` of a source has views of its own.
    """
    tree, nodes = syntax_tree(engine.value, sql)
    named = {node["key"].casefold() for node in nodes if isinstance(node.get("key"), str)}
    views: dict[str, str] = {}
    origins = []
    for node in nodes:
        if (path := path_in(node)) and path.casefold() not in named:
            if path not in views:
                views[path] = f"{OWN_VIEW}{part}_{len(views)}"
                (folder := scratch / views[path]).mkdir()
                dataset = open_files(engine, Files((path,)), folder, ())
                engine.run("data/sources/view", name=views[path], rows=dataset.with_own_types())
                origins.append(dataset.origin)
            node["alias"] = node["alias"] or Path(shown(path)).name.partition(".")[0]
            node.update(catalog_name="", schema_name="", table_name=views[path])
            node["qualified_name"] = {"path": [views[path]]}
    return query_text(engine.value, tree) if views else sql, origins
