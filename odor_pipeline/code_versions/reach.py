"""Follow a definition's references through the package. Where it is unsure, it takes too much and not too little."""

import ast
import hashlib
import sys
from collections.abc import Mapping
from functools import cache
from importlib import metadata

from odor_pipeline.code_versions.source import Fragment, Import, Module, Package, Reference

# These move results about, and shape none.
PLUMBING = (
    *("code_versions", "devices", "errors", "home", "parallel", "progress", "steps.state", "steps.step"),
    *("warehouse.artifact", "warehouse.connection", "warehouse.feature_cache", "warehouse.keys", "warehouse.store"),
)
# The libraries that are installed under another name than they are imported by.
DISTRIBUTIONS = {
    "iterstrat": "iterative-stratification",
    "molhume": "mol-hume",
    "mordred": "mordredcommunity",
    "sklearn": "scikit-learn",
    "stdnum": "python-stdnum",
    "yaml": "pyyaml",
}


class Reach:
    def __init__(self, package: Package, choices: Mapping[str, tuple[str, ...]]) -> None:
        self.package, self.choices = package, choices
        self.parts: set[str] = set()
        self.seen: set[tuple[str, str]] = set()
        self.attributes: set[str] = set()  # every `.name` in the code reached so far
        self.uncalled: list[tuple[Module, str, str]] = []  # methods of reached classes: module, class and name

    def parts_of(self, module: str, name: str) -> set[str]:
        """The text of each definition, the digest of each data file, and the release of each library."""
        self._imported(Import(module, name), None)
        if not self.parts:
            raise LookupError(f"{module} defines no {name}")
        # A method counts once any reached code has an attribute of its name.
        while called := [each for each in self.uncalled if each[2] in self.attributes]:
            self.uncalled = [each for each in self.uncalled if each not in called]
            for owner, class_name, method in called:
                self._fragment(owner, class_name, owner.methods[class_name][method])
        return self.parts

    def _imported(self, source: Import, attribute: str | None) -> None:
        top = source.module.partition(".")[0]
        if top != self.package.name:
            if top not in sys.stdlib_module_names:
                self.parts.add(_release(top))
            return
        whole = self.package.module(f"{source.module}.{source.name}" if source.name else source.module)
        module = whole or self.package.module(source.module)
        if not module or module.name.partition(".")[2] in PLUMBING:
            return
        name = attribute if whole else source.name
        for each in [name] if name else list(module.statements):
            self._reference(module, Reference(each, None), {})

    def _reference(self, module: Module, reference: Reference, local_imports: Mapping[str, Import]) -> None:
        name = reference.name
        if source := local_imports.get(name) or module.imports.get(name):
            self.parts.add(f"{module.name}: {name} is {source}")
            self._imported(source, reference.attribute)
        elif name in module.statements and (module.name, name) not in self.seen:
            self.seen.add((module.name, name))
            self._definition(module, name)

    def _definition(self, module: Module, name: str) -> None:
        for effect in module.effects:
            self._fragment(module, "", effect)
        if name in self.choices and name in module.entries:
            for key in self.choices[name]:
                self._fragment(module, f"{name}[{key}]", module.entries[name][key])
            return
        for statement in module.statements[name]:
            self._fragment(module, name, statement)
        for method, fragment in module.methods.get(name, {}).items():
            if method.startswith("__") or self._extends_a_library(module, name):
                self._fragment(module, name, fragment)
            else:
                self.uncalled.append((module, name, method))

    def _fragment(self, module: Module, owner: str, fragment: Fragment) -> None:
        self.parts.add(f"{module.name}.{owner}: {fragment.text}")
        self.attributes |= fragment.attributes | fragment.strings
        for file in fragment.strings & module.data_files.keys():
            self.parts.add(hashlib.sha256(module.data_files[file].read_text("utf-8").encode()).hexdigest())
        for reference in fragment.references:
            self._reference(module, reference, fragment.imports)

    def _extends_a_library(self, module: Module, name: str) -> bool:
        """Whether a library may call the class's methods, as torch calls `forward`."""
        if source := module.imports.get(name):
            if own := self.package.module(source.module):
                return self._extends_a_library(own, source.name or "")
            return source.module.partition(".")[0] not in ("abc", "typing")
        classes = [each.node for each in module.statements.get(name, []) if isinstance(each.node, ast.ClassDef)]
        bases = [node for each in classes for base in each.bases for node in ast.walk(base)]
        return any(self._extends_a_library(module, base.id) for base in bases if isinstance(base, ast.Name))


@cache
def _release(library: str) -> str:
    """With no build tag: torch for the CPU is the same release as torch for CUDA."""
    return f"{library} {metadata.version(DISTRIBUTIONS.get(library, library)).partition('+')[0]}"
