"""Users' YAML files, less two things that YAML allows: a key given twice, and aliases that multiply without end."""

from typing import Any

import yaml

MAX_NODES = 10_000  # in a document, with its aliases written out


class _Loader(yaml.SafeLoader):
    def construct_document(self, node: yaml.Node) -> Any:
        waiting = [node]
        for each in waiting:
            if isinstance(each, yaml.MappingNode):
                _refuse_repeated_keys(each)
                waiting += [part for pair in each.value for part in pair]
            elif isinstance(each, yaml.SequenceNode):
                waiting += each.value
            if len(waiting) > MAX_NODES:
                raise ValueError(f"over the limit of {MAX_NODES:,} values, counting each alias in full")
        return super().construct_document(node)


def _refuse_repeated_keys(mapping: yaml.MappingNode) -> None:
    seen = set()
    for key, _ in mapping.value:
        if isinstance(key, yaml.ScalarNode):
            if key.value in seen:
                raise ValueError(f"{key.value}: given twice, the second time on line {key.start_mark.line + 1}")
            seen.add(key.value)


def documents(content: bytes) -> list[Any]:
    """Those that are not empty. Raises `ValueError` with the mistake on one line."""
    try:
        return [each for each in yaml.load_all(content, _Loader) if each is not None]
    except (yaml.YAMLError, RecursionError) as error:
        raise ValueError(" ".join(str(error).split())) from error
