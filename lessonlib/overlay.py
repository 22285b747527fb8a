"""What has changed in a picture, as a see-through layer: far fewer bytes than the whole."""

import base64
import io
import zlib

import numpy as np
from PIL import Image


def overlay(background: np.ndarray, picture: np.ndarray) -> str:
    """A PNG's data URL, which turns `background` into `picture`. Both are opaque RGBA arrays."""
    colors = picture.view("<u4").ravel()
    changed = np.flatnonzero(colors != background.view("<u4").ravel())
    palette, entries = _palette(colors[changed])
    indices = np.zeros(len(colors), np.uint8)
    indices[changed] = entries
    layer = Image.frombuffer("P", picture.shape[1::-1], indices, "raw", "P", 0, 1)
    layer.putpalette(bytes(3) + palette.astype(np.uint8).tobytes())
    layer.save(png := io.BytesIO(), "PNG", transparency=0, compress_type=zlib.Z_RLE)
    return f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"


def _palette(colors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The commonest 255 shades, and each colour's nearest, from 1. Pillow's are slow or coarse."""
    shades = ((colors >> 2 & 63) | (colors >> 4 & 63 << 6) | (colors >> 6 & 63 << 12)).astype(int)
    used, counts = np.unique(shades.astype(np.int32), return_counts=True)
    examples, nearest = np.empty(64**3, "<u4"), np.empty(64**3, np.uint8)
    examples[shades] = colors  # any one colour stands for its shade
    rgb = examples[used].view(np.uint8).reshape(-1, 4)[:, :3].astype(np.float32)
    palette = rgb[np.argsort(-counts)[:255]]
    if len(used):
        nearest[used] = 1 + (np.sum(palette**2, axis=1) - 2 * rgb @ palette.T).argmin(axis=1)
    return palette, nearest[shades]
