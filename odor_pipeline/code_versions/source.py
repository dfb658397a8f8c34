"""The package's source, as top-level definitions and what each refers to. Nothing is imported."""

import ast
import symtable
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

Definition = ast.FunctionDef | ast.ClassDef


class Import(NamedTuple):
    module: str
    name: str | None  # None if the module itself is imported


class Reference(NamedTuple):
    name: str
    attribute: str | None  # of `name.attribute`


@dataclass(frozen=True, eq=False)
class Fragment:
    """A statement, a method, or an entry of a registry."""

    node: ast.AST

    @cached_property
    def text(self) -> str:
        """With no layout or comments."""
        return ast.unparse(self.node)

    @cached_property
    def nodes(self) -> list[ast.AST]:
        return list(ast.walk(self.node))

    @cached_property
    def imports(self) -> dict[str, Import]:
        found: dict[str, Import] = {}
        for node in self.nodes:
            if isinstance(node, ast.ImportFrom):
                found |= {each.asname or each.name: Import(node.module or "", each.name) for each in node.names}
            elif isinstance(node, ast.Import):
                found |= {each.asname or each.name.partition(".")[0]: Import(each.name, None) for each in node.names}
        return found

    @cached_property
    def references(self) -> set[Reference]:
        """The names that it takes from outside itself."""
        outer = _global_names(symtable.symtable(self.text, "", "exec")) | set(self.imports)
        attributes = {node.value: node.attr for node in self.nodes if isinstance(node, ast.Attribute)}
        names = (node for node in self.nodes if isinstance(node, ast.Name) and node.id in outer)
        return {Reference(node.id, attributes.get(node)) for node in names}

    @cached_property
    def attributes(self) -> set[str]:
        return {node.attr for node in self.nodes if isinstance(node, ast.Attribute)}

    @cached_property
    def strings(self) -> set[str]:
        constants = (node.value for node in self.nodes if isinstance(node, ast.Constant))
        return {value for value in constants if isinstance(value, str)}


class Module:
    def __init__(self, name: str, path: Path) -> None:
        self.name, self.path = name, path
        self.imports: dict[str, Import] = {}
        self.statements: dict[str, list[Fragment]] = defaultdict(list)  # by the name that each defines or changes
        self.effects: list[Fragment] = []  # statements that define nothing, and so may matter to everything
        self.methods: dict[str, dict[str, Fragment]] = {}  # by class; they are taken out of its statement
        self.entries: dict[str, dict[str, Fragment]] = {}  # of each dictionary that is written out
        for statement in _without_docstring(ast.parse(path.read_text("utf-8"))).body:
            self._add(statement)

    @cached_property
    def data_files(self) -> dict[str, Path]:
        return {each.name: each for each in self.path.parent.iterdir() if each.is_file() and each.suffix != ".py"}

    def _add(self, statement: ast.stmt) -> None:
        if isinstance(statement, ast.Import | ast.ImportFrom) or _is_type_checking(statement):
            self.imports |= Fragment(statement).imports
        elif isinstance(statement, Definition):
            _drop_docstrings(statement)
            if isinstance(statement, ast.ClassDef):
                methods = [node for node in statement.body if isinstance(node, ast.FunctionDef)]
                self.methods[statement.name] = {method.name: Fragment(method) for method in methods}
                statement.body = [node for node in statement.body if node not in methods] or [ast.Pass()]
            self.statements[statement.name].append(Fragment(statement))
        elif isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign):
            targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
            for name in (node.id for target in targets for node in ast.walk(target) if isinstance(node, ast.Name)):
                self.statements[name].append(Fragment(statement))
                if isinstance(statement.value, ast.Dict):
                    pairs = list(zip(statement.value.keys, statement.value.values))
                    if all(isinstance(key, ast.Constant) for key, _ in pairs):
                        self.entries[name] = {ast.literal_eval(key): Fragment(value) for key, value in pairs if key}
        elif isinstance(statement, ast.TypeAlias):
            self.statements[statement.name.id].append(Fragment(statement))
        else:
            self.imports |= Fragment(statement).imports
            self.effects.append(Fragment(statement))


class Package:
    def __init__(self, root: Path) -> None:
        self.root, self.name = root, root.name
        self._modules: dict[str, Module | None] = {}

    def module(self, name: str) -> Module | None:
        """None for a name that is no module of this package."""
        if name not in self._modules:
            top, *parts = name.split(".")
            place = self.root.joinpath(*parts)
            path = place / "__init__.py" if place.is_dir() else place.with_suffix(".py")
            # Compared by name, since some file systems would find `Study` in study.py.
            exists = top == self.name and path.is_file() and name.islower()
            self._modules[name] = Module(name, path) if exists else None
        return self._modules[name]


def _global_names(table: symtable.SymbolTable) -> set[str]:
    own = {symbol.get_name() for symbol in table.get_symbols() if symbol.is_global() and symbol.is_referenced()}
    return own.union(*map(_global_names, table.get_children()))


def _is_type_checking(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.If) and ast.unparse(statement.test) == "TYPE_CHECKING"


def _drop_docstrings(statement: ast.AST) -> None:
    """Only statements can hold a definition, so expressions are not searched."""
    if isinstance(statement, Definition):
        _without_docstring(statement)
    for child in ast.iter_child_nodes(statement):
        if not isinstance(child, ast.expr):
            _drop_docstrings(child)


def _without_docstring(node: ast.Module | Definition) -> ast.Module | Definition:
    if ast.get_docstring(node) is not None:
        node.body = node.body[1:] or [ast.Pass()]
    return node
