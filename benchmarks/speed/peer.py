"""The same requests through LangGraph, streamed, with its SQLite checkpoints as they come.

Usage: peer.py URL WAVES.json. Without arguments it only imports.
"""

import asyncio
import json
import operator
import sys
from typing import Annotated, TypedDict

from langchain_openai import ChatOpenAI
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import END, START, StateGraph


class State(TypedDict):
    calls: Annotated[int, operator.add]
    # Only the latest, so that checkpoints do not grow. The earlier ones hold the rest.
    reply: Annotated[str, lambda _, latest: latest]


def build(model: ChatOpenAI, waves: list[list[dict]]) -> StateGraph:
    def node(choose):
        async def call(state: State) -> State:
            body = choose(state)
            # As `response_format`, the schema would also be parsed again at every event.
            extra = {key: body[key] for key in ("model", "response_format")}
            reply = await model.ainvoke(body["messages"], extra_body=extra)
            return {"calls": 1, "reply": reply.content}

        return call

    graph = StateGraph(State)
    if all(len(wave) == 1 for wave in waves):
        graph.add_node("call", node(lambda state: waves[state["calls"]][0]))
        graph.add_edge(START, "call")
        graph.add_conditional_edges("call", lambda s: "call" if s["calls"] < len(waves) else END)
        return graph
    before = START
    for number, wave in enumerate(waves):
        names = [f"call-{number}-{seat}" for seat in range(len(wave))]
        for name, body in zip(names, wave, strict=True):
            graph.add_node(name, node(lambda _, body=body: body))
            graph.add_edge(before, name)
        before = names
    return graph


async def main(url: str, waves: list[list[dict]]) -> None:
    model = ChatOpenAI(base_url=url, api_key="none", model="a", streaming=True, stream_usage=True)
    async with AsyncSqliteSaver.from_conn_string("checkpoints.sqlite") as saver:
        graph = build(model, waves).compile(checkpointer=saver)
        settings = {"configurable": {"thread_id": "bench"}, "recursion_limit": len(waves) + 2}
        print((await graph.ainvoke({"calls": 0}, settings))["reply"])


if sys.argv[1:]:
    with open(sys.argv[2], "rb") as file:
        asyncio.run(main(sys.argv[1], json.load(file)))
