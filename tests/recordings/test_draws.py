import re

import pytest

from toolselect.recordings.draws import DRAW_PATTERN, Draw

ID = "0123456789abcdef0123"


@pytest.mark.parametrize(
    ("draw", "written"),
    [(Draw(number=2), "repeat 2"), (Draw(number=3, pair=ID), f"confirm 3 of {ID}"), (Draw(after=ID), f"after {ID}")],
)
def test_a_draw_is_written_as_format_1_spells_it(draw, written):
    assert str(draw) == written
    assert re.match(DRAW_PATTERN, written)
    assert Draw.parse(written) == draw
