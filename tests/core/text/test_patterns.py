import importlib
import pkgutil
import re

import pytest

POSSESSIVE_GROUP = re.compile(r"(?<!\\)\)(?:[*+?]|\{[0-9,]+\})\+")


@pytest.mark.parametrize("package", ["rgnn", "rgnn_service.screening", "rgnn_service.search"])
def test_no_group_is_repeated_possessively(package):
    """Before 3.11.5, as on Debian 12, `re` mismatches `(…)*+`. It is right about `(?>(…)*)`."""
    found = pkgutil.walk_packages(importlib.import_module(package).__path__, f"{package}.")
    patterns = {
        f"{module.name}.{name}": value.pattern
        for module in found
        for name, value in vars(importlib.import_module(module.name)).items()
        if isinstance(value, re.Pattern)
    }
    assert patterns
    assert not [name for name, text in patterns.items() if POSSESSIVE_GROUP.search(str(text))]
