from dns.serial import Serial

from support.oracle import oracle


@oracle("wrapped-serial-looks-older")
def test_wrapped_serial_looks_older(bits, held, offered):
    assert 2 <= bits <= 64
    ours, theirs = Serial(held, bits), Serial(offered, bits)
    if (ours.value, theirs.value) != (held, offered):
        raise ValueError("a serial does not fit")
    if theirs == ours:
        return "same"
    if theirs > ours:
        return "newer"
    return "older" if theirs < ours else "unordered"


@oracle("deadline-across-rollover")
def test_deadline_across_rollover(bits, start, delay, readings):
    period = 2**bits
    assert all(0 <= value < period for value in (start, delay, *readings))
    # Rebuild the time that a counter without a limit would have shown.
    times, laps, previous = [], 0, start
    for reading in readings:
        laps += reading < previous
        times.append(laps * period + reading)
        previous = reading
    assert all(time < start + period for time in times)
    due = (reading for reading, time in zip(readings, times, strict=True) if time >= start + delay)
    return next(due, None)
