"""Where both frozen programs start. They share every library, and differ only in their name."""

import os
import sys
from pathlib import Path

if Path(sys.executable).stem.casefold() == "tokenworth":
    from tokenworth.cli.main import main
else:
    from PySide6.QtGui import QGuiApplication

    from tokenworth_desktop.__main__ import main

    # Qt aborts when it asks Wine 8 for the accent colour.
    QGuiApplication.setDesktopSettingsAware("TOKENWORTH_UNDER_WINE" not in os.environ)

main()
