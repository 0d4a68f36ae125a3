"""Today's maximums that depend on the machine."""

from sandbox.admission.rules import GPU_MAXIMUMS, SCALE_OUT_ARM_MAXIMUM, SERIES_MAXIMUMS
from tests.manual import markdown_table
from tests.tables.rules import size


def text():
    rows = [["Scale-Out on `arm64`", size(SCALE_OUT_ARM_MAXIMUM)]]
    rows += [[f"Performance on `{series}`", size(most)] for series, most in SERIES_MAXIMUMS.items()]
    for model, by_count in GPU_MAXIMUMS.items():
        rows.append(
            [f"`{model}`", "; ".join(f"×{count}: {size(most)}" for count, most in by_count.items())]
        )
    return markdown_table(["Pod", "Maximum"], rows)
