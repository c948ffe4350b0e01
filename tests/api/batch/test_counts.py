import pytest


@pytest.mark.parametrize("written", ["2.0", 2.0, "2e0", "２"])
def test_a_count_is_read_as_spreadsheets_and_data_frames_write_it(stage, written):
    record = stage.run("self-consistency", {"brief": "Why?", "samples": written})
    assert (record.status, record.usage.calls) == ("completed", 2)
