"""What the import contracts in pyproject.toml cannot say."""

import ast
import re
from collections import Counter
from graphlib import TopologicalSorter

import grimp

from support import CHECKOUT

SOURCES = [path for top in ("build", "receiver") for path in (CHECKOUT / top).rglob("*.py")]


def test_no_module_imports_itself_by_way_of_others():
    packages = {f"pagehook.{path.relative_to(CHECKOUT).parts[2]}" for path in SOURCES}
    graph = grimp.build_graph(*packages, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) >= len(SOURCES)


def test_no_class_name_is_used_twice():
    nodes = (node for path in SOURCES for node in ast.walk(ast.parse(path.read_text())))
    names = Counter(node.name.lstrip("_") for node in nodes if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_each_database_has_its_sql_in_one_module():
    statement = re.compile(r"\b(SELECT \S.* FROM|(INSERT|REPLACE) INTO|DELETE FROM)\b")
    with_sql = {path.name for path in SOURCES if statement.search(path.read_text())}
    assert with_sql == {"catalogue.py", "ledger.py", "own_record.py", "database.py"}
