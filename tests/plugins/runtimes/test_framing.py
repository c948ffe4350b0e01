"""A stream gives the same documents wherever the network cuts it."""

import json
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from protorun_plugins.runtimes.http.framing import framing_of

texts = st.lists(st.text("a é中\u2028\x85\n\r:", max_size=5), max_size=5)
ends = st.sampled_from(["\n", "\r\n", "\r"])
cuts = st.lists(st.integers(0, 300), max_size=12)


def read(kind, stream, places):
    framing, data = framing_of(kind), stream.encode()
    pieces = (data[start:end] for start, end in pairwise([0, *sorted(places), len(data) + 300]))
    documents = [document for piece in pieces for document in framing.feed(piece)]
    return [json.loads(one) for one in (*documents, *framing.finish()) if one.strip()]


def as_json(text):
    return json.dumps(text, ensure_ascii=False)


@given(texts, ends, cuts)
def test_events_are_read_whole_and_an_unended_one_is_left_out(sent, end, places):
    event = ": alive\n\nevent: delta\ndata:[\nid: 1\ndata: {}]\n\n".replace("\n", end)
    stream = "".join(event.format(as_json(text)) for text in sent) + f'data: ["cut{end}'
    assert read("text/event-stream; charset=utf-8", stream, places) == [[text] for text in sent]


@given(texts, ends, cuts)
def test_json_lines_are_read_whole_with_or_without_a_last_line_end(sent, end, places):
    stream = end.join(map(as_json, sent))
    assert read("application/x-ndjson", stream, places) == sent
    assert read("application/x-ndjson", stream + end, places) == sent
