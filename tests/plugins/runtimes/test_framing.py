"""A stream gives the same documents wherever the network cuts it."""

import asyncio
import json
from itertools import pairwise

import httpx
from hypothesis import given, strategies as st

from protorun_plugins.runtimes.http.streams import chunks

texts = st.lists(st.text("a é中\u2028\x85\n\r:", max_size=5), max_size=5)
ends = st.sampled_from(["\n", "\r\n", "\r"])
cuts = st.lists(st.integers(0, 300), max_size=12)


def read(kind, stream, places):
    data = stream.encode()

    async def pieces():
        for start, end in pairwise([0, *sorted(places), len(data) + 300]):
            yield data[start:end]

    async def texts():
        response = httpx.Response(200, headers={"content-type": kind}, content=pieces())
        return [chunk["text"] async for chunk in chunks(response, lambda: None)]

    return asyncio.run(texts())


def as_json(text):
    return json.dumps({"text": text}, ensure_ascii=False)


@given(texts, ends, cuts)
def test_events_are_read_whole_and_an_unended_one_is_left_out(sent, end, places):
    event = ": alive\n\nevent: delta\ndata:[\nid: 1\ndata: {}]\n\n".replace("\n", end)
    stream = "".join(event.format(as_json(text)) for text in sent) + f'data: ["cut{end}'
    assert read("text/event-stream; charset=utf-8", stream, places) == sent


@given(texts, ends, cuts)
def test_json_lines_are_read_whole_with_or_without_a_last_line_end(sent, end, places):
    stream = end.join(map(as_json, sent))
    assert read("application/x-ndjson", stream, places) == sent
    assert read("application/x-ndjson", stream + end, places) == sent
