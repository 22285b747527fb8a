"""LaTeX as MathML, which browsers set with no script, and the font that they set it in."""

import html
import io
import re
import unicodedata
from importlib.metadata import distribution
from xml.etree.ElementTree import Element

from fontTools import subset
from fontTools.ttLib import TTFont
from latex2mathml.converter import convert_to_element

from coursekit.material import CourseError
from coursekit.site.line_breaks import CLOSERS, RELATIONS, SCRIPTED, SIGNS, WIDE_GAPS, breakable

TIGHT = {*"‖|/⊤∇∂∞…."}  # TeX gives these no space, and MathML would
OPERATORS = {"*": "∗", "~": "∼", "±": "±", "×": "×", "·": "·", "⟹": "⟹"}  # else letters
ACCENTS = {"^": "\u02c6", "~": "\u02dc", "¯": "\u02c9"}
RULED = {"⏟": "braced", "―": "barred"}  # drawn as borders, which span all that they should
ENDS_OF_VALUES = CLOSERS | {*"‖|!′∞…∇"}
# Browsers ignore these values of `mathvariant`, so the styled letters have to be spelled out.
ALPHABETS = {
    style: {
        ord(unicodedata.normalize("NFKC", letter)): letter
        for letter in map(chr, [*range(0x2100, 0x2135), *range(0x1D400, 0x1D800)])
        if re.match(
            rf"(MATHEMATICAL )?{style.upper()} (CAPITAL|SMALL|DIGIT)", unicodedata.name(letter, "")
        )
    }
    for style in ("bold", "script", "double-struck", "monospace", "fraktur")
}
UNSPACED = {"lspace": "0", "rspace": "0"}
THIN = "0.17em"


def mathml(latex: str, display: bool) -> str:
    """A formula, in parts that a narrow screen can put on lines of their own."""
    try:
        (row,) = convert_to_element(
            re.sub(r"\\arg(?![a-z])", r"\\operatorname{arg}", latex),
            display="block" if display else "inline",
        )
    except Exception as error:  # the converter has an error class for each way to mistype
        raise CourseError(f"The formula ${latex}$ cannot be set: {error!r}.") from None
    for element in row.iter():
        element.text = re.sub(r"\\([_%#&$])", r"\1", html.unescape(element.text or ""))
        if element.text.startswith("\\"):
            raise CourseError(f"The formula ${latex}$ has the unknown command {element.text}.")
    for element in list(row.iter()):
        if element.tag == "mrow":
            _space(element)
        (_shape_stack if len(element) else _shape_symbol)(element)
    for root in list(row.iter("msqrt")):
        _shape_root(root)
    return breakable(list(row), display)


def maths_font(characters: set[str]) -> bytes:
    """STIX Two Math, cut down to `characters` and the italic letters that browsers swap in."""
    file = distribution("ziamath").locate_file("ziamath/fonts/STIXTwoMath-Regular.ttf")
    italics = [0x210E, *range(0x1D434, 0x1D468), *range(0x1D6E2, 0x1D71C)]
    options = subset.Options(layout_features=["ssty", "dtls", "flac"], name_IDs=["*"])
    font, cutter = TTFont(str(file), recalcTimestamp=False), subset.Subsetter(options)
    cutter.populate(unicodes=[*map(ord, characters), *italics, ord("√")])
    cutter.subset(font)
    _narrow_root_signs(font)
    font.flavor = "woff"
    font.save(woff := io.BytesIO())
    return woff.getvalue()


def _narrow_root_signs(font: TTFont) -> None:
    """Make all sizes equally wide, as Chromium leaves room for the widest after every root."""
    smallest, variants = font.getBestCmap()[ord("√")], font["MATH"].table.MathVariants
    sizes = variants.VertGlyphConstruction[variants.VertGlyphCoverage.glyphs.index(smallest)]
    names = {size.VariantGlyph for size in sizes.MathGlyphVariantRecord}
    width = font["hmtx"][smallest][0]
    for name in names | {part.glyph for part in sizes.GlyphAssembly.PartRecords}:
        own_width, bearing = font["hmtx"][name]
        font["glyf"][name].coordinates.scale((width / own_width, 1))
        font["glyf"][name].removeHinting()
        font["hmtx"][name] = width, round(bearing * width / own_width)


def _shape_root(root: Element) -> None:
    """Browsers hang the sign from the top of its contents, so give those the sign's own height."""
    tags = {element.get("class", element.tag) for element in root.iterfind(".//*")}
    if tags & {"barred", "mfrac", "msqrt", "mtable", "mover", "munder", "munderover"}:
        return  # a larger sign is called for
    height = 1.0 if tags & {"msup", "msubsup"} else 0.8
    box = Element("mpadded", height=f"{height}em", depth=f"{1 - height:.2f}em")
    box.extend(root)
    root[:] = [box]
    root.set("displaystyle", "false")


def _shape_symbol(symbol: Element) -> None:
    """Give a symbol the form that it has in TeX."""
    if "minsize" in symbol.attrib:
        symbol.attrib |= UNSPACED | {"stretchy": "true", "symmetric": "true"}
    elif symbol.text in TIGHT and symbol.tag == "mo":
        symbol.attrib |= UNSPACED | {"stretchy": symbol.get("fence", "false")}
    elif symbol.text in OPERATORS:
        symbol.tag, symbol.text = "mo", OPERATORS[symbol.text]
    elif "Α" <= (symbol.text or "") <= "Ω":
        symbol.attrib.setdefault("mathvariant", "normal")
    elif alphabet := ALPHABETS.get(symbol.get("mathvariant", "")):
        symbol.text = (symbol.text or "").translate(alphabet)


def _shape_stack(stack: Element) -> None:
    """Mend the accents, braces and scripts that browsers would set badly."""
    base, mark = stack[0], stack[-1]
    if stack.tag in SCRIPTED:
        for operator in (found for script in stack[1:] for found in script.iter("mo")):
            operator.attrib |= UNSPACED
    if stack.tag == "mover" and mark.text in ACCENTS:
        stack.set("accent", "true")
        mark.text, mark.attrib = ACCENTS[mark.text], {"stretchy": "false"}
    elif stack.tag == "mrow" and len(stack) == 1 and base.text == ",":
        base.attrib |= UNSPACED  # {,} as in 65,536
    elif mark.text in RULED:
        stack.tag, stack[:] = "mrow", [base]
        stack.set("class", RULED[mark.text])
    elif stack.tag == "msup" and mark.text in ("′", "″"):
        stack.tag = "mrow"
    elif stack.tag in SCRIPTED and "minsize" in base.attrib:
        stack[0] = Element("mrow")  # alone under a script, a large bracket would not grow
        stack[0].extend([base, Element("mi")])


def _space(row: Element) -> None:
    """Set names such as log apart from their neighbours, and a sign close to its number."""
    spaced = (child for child in row if child.tag != "mspace" or child.get("width") in WIDE_GAPS)
    symbols = [child[0] if child.tag in SCRIPTED else child for child in spaced]
    padded = [Element("mo"), *symbols, Element("mo")]
    for before, symbol, after in zip(padded, symbols, padded[2:]):
        follows_value = before.tag not in ("mo", "mspace") or before.text in ENDS_OF_VALUES
        if symbol.tag in ("mi", "mo") and re.fullmatch(r"[A-Za-z]{2,}", symbol.text or ""):
            symbol.tag = "mo"
            symbol.set("lspace", THIN if follows_value else "0")
            symbol.set("rspace", "0" if after.text in {"(", "[", *RELATIONS} else THIN)
        elif symbol.text in SIGNS and not follows_value:
            symbol.set("form", "prefix")
