"""A server's tokens a second and latencies."""
import pytest

# A step's annotation, and its microseconds on the GPU.
DECODE_4 = ("execute_context_0(0)_generation_4(4)", 1000)
DECODE_8 = ("execute_context_0(0)_generation_8(8)", 2000)
PREFILL = ("execute_context_1(500)_generation_0(0)", 5000)


def test_the_figures_of_a_server(report, profile):
    for name, us in [DECODE_4] * 4 + [PREFILL] + [DECODE_4] + [DECODE_8] * 2:
        with profile.span("user_annotation", name):
            profile.launching("aten::mm", us)
    found = report(command="report inference")
    whole = found["serving"][0]
    assert whole["tokens_per_second"] == pytest.approx(536 / 0.014)
    assert whole["output_tokens_per_second"] == pytest.approx(36 / 0.014)
    assert [whole[f"output_token_p{each}_us"] for each in (50, 90, 99)] == [2000, 6000, 6000]
    assert (whole["prefill_p50_us"], whole["decode_steps_held_up"], whole["held_up_us"]) == (
        5000, 1, 5000)
    assert (whole["host_between_steps_us"], whole["idle_between_steps_us"]) == (1, 0)
    assert found.columns("serving_by_batch", "phase", "batch_size", "steps", "step_p50_us") == [
        ("decode", 4, 5, 1000), ("decode", 8, 2, 2000), ("prefill", 512, 1, 5000)]
