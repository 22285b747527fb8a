"""What people run: the `course` command. Notebooks never import this package."""

import sys

# jsonschema, which nbformat imports, would spend over a second on building this optional grammar
# of IRIs. No schema of Jupyter's has one, and None makes jsonschema do without.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
