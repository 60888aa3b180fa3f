import re
from pathlib import Path


def test_the_python_example_runs():
    (example,) = re.findall(r"```python\n(.*?)```", (Path(__file__).parents[1] / "docs/api.md").read_text(), re.DOTALL)
    names = {}
    exec(example, names)
    assert names["examples"]
    assert names["protein"].features
