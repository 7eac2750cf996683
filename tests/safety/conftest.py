import pytest

from support.made_trace import MadeTrace


@pytest.fixture
def save_steps(tmp_path):
    """save_steps(name) saves a database of steps with a kernel each. `change` may add to it."""
    def save(name="trace.db", us=10, steps=4, change=lambda made: None):
        made = MadeTrace()
        for step in range(steps):
            start = 1_000_000 * (step + 1)
            marker = made.marker(f"step {step}", start, start + 900_000)
            made.kernel("gemm", start + 100, start + 100 + 1000 * us, launch=start + 50,
                        marker=marker)
        change(made)
        return made.save(tmp_path / name)
    return save
