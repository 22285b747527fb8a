"""Where a formula may break. Browsers never break MathML, so it is cut into nested parts.

A part moves whole to the next line, and breaks inside only if it is wider than a line.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, pairwise
from xml.etree.ElementTree import Element, tostring

SCRIPTED = {"msub", "msup", "msubsup", "munder", "munderover"}
OPENERS, CLOSERS, BARS = {*"([{⟨⌊⌈"}, {*")]}⟩⌋⌉"}, {*"|‖"}
RELATIONS, SIGNS = {*"=≈≠≤≥<>←∝∼⟹"}, {*"+−±"}
WIDE_GAPS = {"1em", "2em"}  # \quad and \qquad
LEAST_DISPLAYED, LEAST_INLINE = 6, 3  # characters on each side of a break

Row = Sequence[Element]
Rule = Callable[[Element], bool]

# What a new line may begin with, best first: words such as "if", a relation, a term.
RULES: list[Rule] = [
    lambda symbol: symbol.tag == "mtext" and bool(re.match(r"\s+\w", symbol.text or "")),
    lambda symbol: symbol.text in RELATIONS,
    lambda symbol: symbol.text in SIGNS and symbol.get("form") != "prefix",
]


def breakable(row: Row, display: bool) -> str:
    """HTML with one element for each of the formulas that stand side by side in `row`."""
    gaps = {symbol for symbol in _unbracketed(row) if symbol.get("width") in WIDE_GAPS}
    formulas = ([*run] for is_gap, run in groupby(row, gaps.__contains__) if not is_gap)
    return "".join(_nested(formula, RULES, display) for formula in formulas)


def _nested(row: Row, rules: list[Rule], display: bool) -> str:
    if not rules:
        symbols = "".join(tostring(symbol, encoding="unicode", method="html") for symbol in row)
        return f'<math displaystyle="{str(display).lower()}">{symbols}</math>'
    places = (row.index(symbol) for symbol in _unbracketed(row) if rules[0](symbol))
    least = LEAST_DISPLAYED if display else LEAST_INLINE
    cuts = [at for at in places if min(_length(row[:at]), _length(row[at:])) >= least]
    for cut in cuts:
        row[cut].set("form", "infix")  # first in its part, it would be spaced as a sign
    parts = "".join(
        _nested(row[start:end], rules[1:], display) for start, end in pairwise([0, *cuts, len(row)])
    )
    return f'<span class="parts">{parts}</span>' if cuts else parts


def _length(row: Row) -> int:
    return sum(len(text) for symbol in row for text in symbol.itertext())


def _unbracketed(row: Row) -> Iterator[Element]:
    """The symbols that are outside every pair of brackets or bars."""
    opened: list[str] = []
    follows_value = False
    for symbol in row:
        text = "".join((symbol[0] if symbol.tag in SCRIPTED else symbol).itertext())
        depth = len(opened)
        if text in CLOSERS:  # it also ends a lone bar, as in P(a | b)
            while opened and opened.pop() in BARS:
                pass
        elif text in BARS and follows_value and opened[-1:] == [text]:
            opened.pop()
        elif text in OPENERS | BARS:
            opened.append(text)
        elif not opened:
            yield symbol
        follows_value = len(opened) <= depth and text not in SIGNS | RELATIONS
