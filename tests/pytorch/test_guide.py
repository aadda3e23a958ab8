import subprocess
import sys
from pathlib import Path


def test_the_guide_gives_what_is_shown():
    # The guide starts its own process group, so it needs its own process.
    guide = Path(__file__).parents[2] / "docs" / "guides" / "cost-model.md"
    assert ">>> " in guide.read_text()
    subprocess.run([sys.executable, "-m", "doctest", guide], check=True)
