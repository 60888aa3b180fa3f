"""Which tests `make test-quick` leaves out.

A test is slow if it uses something in `SLOW`, itself or through the fixtures and helpers that it names. One that is
slow for another reason says so with `@pytest.mark.slow`.
"""

import inspect
import subprocess

SLOW = {"sapling", "annotate", "small_atlas", "build_atlas", "postgres", "browser", "launch", "subprocess"}
"""The real Sapling (which `annotate` loads), an atlas that has to be built, Postgres, a browser and another process."""


def _names_in(code):
    """The arguments and global names of a function, and of the functions inside it."""
    names = {*code.co_varnames[: code.co_argcount], *code.co_names}
    return names.union(*(_names_in(inner) for inner in code.co_consts if inspect.iscode(inner)))


def _uses_something_slow(definition, seen):
    module = inspect.getmodule(definition)
    if module is subprocess:
        return True
    if not (module and module.__name__.startswith("tests.")) or definition in seen:
        return False
    seen.add(definition)
    if inspect.isclass(definition):
        used = [*definition.__bases__, *vars(definition).values()]
    else:
        names = _names_in(definition.__code__)
        if names & SLOW:
            return True
        used = [definition.__globals__.get(name) for name in names]
    # Fixtures and context managers wrap the functions that do the work.
    used = [inspect.unwrap(one) for one in used if callable(one)]
    return any(_uses_something_slow(one, seen) for one in used if inspect.isfunction(one) or inspect.isclass(one))


def is_slow(item):
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    # A parameter may name the fixture to use, as `catalog_settings` does with "postgres".
    named = {value for value in parameters.values() if isinstance(value, str)}
    return bool(SLOW & {*item.fixturenames, *named}) or _uses_something_slow(inspect.unwrap(item.function), set())
