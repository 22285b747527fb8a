"""The front page: a working slider, and a card for each lesson."""

import io
from pathlib import Path

from PIL import Image, ImageOps

from coursekit.site.pages import Page
from coursekit.site.prose import TEMPLATES, inner, kind, lead_in

CARD = 640, 280


def front_page(lessons: list[Page]) -> str:
    explorer = next((e for lesson in lessons for e in lesson.body.select(".explorer")), None)
    introduction = None
    if explorer:
        before = explorer.find_previous_siblings("p", class_=lambda name: name != "aside")
        introduction = inner(before[0] if lead_in(before[0]) == "Predict." else before[-1])
    template = TEMPLATES.get_template("front.html")
    return template.render(lessons=lessons, explorer=explorer, introduction=introduction)


def opening(lesson: Page) -> str:
    """What the front page needs of a lesson: its title, and its prose up to the first explorer."""
    wanted = lesson.body.find_all(["h1", "p", "figure"], recursive=False)
    end = next((i for i, block in enumerate(wanted) if kind(block) == "explorer"), len(wanted))
    return "".join(block.decode() for block in wanted[: end + 1])


def card_picture(lesson: Page, site: Path) -> bytes:
    """The lesson's first figure, made small."""
    card = Image.new("RGBA", CARD, "white")
    for layer in lesson.body.select(".picture")[:1]:
        for source in (str(image["src"]) for image in layer("img")):
            content = lesson.files.get(source) or (site / source).read_bytes()
            picture = Image.open(io.BytesIO(content)).convert("RGBA")
            card.alpha_composite(ImageOps.pad(picture, CARD, Image.Resampling.LANCZOS))
    card.convert("RGB").save(webp := io.BytesIO(), "WEBP", quality=85)
    return webp.getvalue()
