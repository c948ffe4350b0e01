"""What decides a `judge` round. Each is imported only when it is used."""

from protorun import hookimpl


@hookimpl
def protorun_judges() -> dict[str, str]:
    return {
        "approval": f"{__name__}.approval:Approval",
        "both-orders": f"{__name__}.both_orders:BothOrders",
        "majority": f"{__name__}.majority:Majority",
        "median": f"{__name__}.median:Median",
        "ranked": f"{__name__}.ranked:Ranked",
        "threshold": f"{__name__}.threshold:Threshold",
        "weighted": f"{__name__}.weighted:Weighted",
    }
