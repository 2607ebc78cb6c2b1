"""The Windows and macOS icon files, drawn from the app's SVG."""

from pathlib import Path

from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from tokenworth_resources import FOLDER

_SIZES = {".ico": (256, 64, 48, 40, 32, 24, 20, 16), ".icns": (1024, 512, 256, 128, 64, 32)}


def write_icon(target: Path) -> Path:
    """Each size is drawn afresh, which is sharper than shrinking the largest."""
    sizes = _SIZES[target.suffix]
    largest, *others = map(_drawn, sizes)
    largest.save(target, append_images=others, sizes=[(size, size) for size in sizes])
    return target


def _drawn(size: int) -> Image.Image:
    image = QImage(size, size, QImage.Format.Format_RGBA8888)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        QSvgRenderer(str(FOLDER / "icon.svg")).render(painter)
    return Image.frombytes("RGBA", (size, size), bytes(image.constBits()))
