title: Split up the weekly pay calculation
description: |
  `weekly_pay` had grown hard to follow. This moves the paid minutes of a shift and the overtime split into
  their own functions and names the constants. No change in behaviour.
language: Python
base:
  pyproject.toml: |
    [project]
    name = "timesheets"
    version = "1.3.0"
    requires-python = ">=3.11"
  payroll/shift.py: |
    from dataclasses import dataclass


    @dataclass(frozen=True)
    class Shift:
        """`start` and `end` are minutes after midnight. A shift that ends before it starts runs past midnight."""

        start: int
        end: int

        def __post_init__(self):
            if not (0 <= self.start < 1440 and 0 <= self.end < 1440):
                raise ValueError("times must lie within one day")
  payroll/pay.py: |
    def weekly_pay(shifts, hourly_cents):
        regular = 0
        overtime = 0
        for shift in shifts:
            minutes = shift.end - shift.start
            if minutes < 0:
                minutes += 1440
            if minutes > 540:
                minutes -= 45
            elif minutes > 360:
                minutes -= 30
            if regular + minutes <= 2400:
                regular += minutes
            else:
                overtime += regular + minutes - 2400
                regular = 2400
        return (regular * hourly_cents * 2 + overtime * hourly_cents * 3) // 120
  payroll/report.py: |
    from payroll.pay import weekly_pay


    def wage_bill(shifts_by_worker, hourly_cents_by_worker):
        return sum(weekly_pay(shifts, hourly_cents_by_worker[worker]) for worker, shifts in shifts_by_worker.items())
  tests/test_pay.py: |
    import unittest

    from payroll.pay import weekly_pay
    from payroll.shift import Shift


    class WeeklyPayTest(unittest.TestCase):
        def test_regular_week(self):
            self.assertEqual(weekly_pay([Shift(540, 1050)] * 5, 1200), 48000)

        def test_overtime_pays_half_again(self):
            self.assertEqual(weekly_pay([Shift(540, 1050)] * 6, 1200), 62400)
head:
  payroll/pay.py: |
    MINUTES_PER_DAY = 24 * 60
    REGULAR_MINUTES_PER_WEEK = 40 * 60
    OVERTIME_PERCENT = 150
    # A shift longer than the first number of minutes has an unpaid break of the second. Longest first.
    UNPAID_BREAKS = ((9 * 60, 45), (6 * 60, 30))


    def weekly_pay(shifts, hourly_cents):
        regular, overtime = _split_overtime(sum(_paid_minutes(shift) for shift in shifts))
        # Divide once, at the end, so that the pay is rounded down only once.
        return (regular * 100 + overtime * OVERTIME_PERCENT) * hourly_cents // (100 * 60)


    def _paid_minutes(shift):
        length = (shift.end - shift.start) % MINUTES_PER_DAY
        for longer_than, unpaid in UNPAID_BREAKS:
            if length > longer_than:
                return length - unpaid
        return length


    def _split_overtime(minutes):
        regular = min(minutes, REGULAR_MINUTES_PER_WEEK)
        return regular, minutes - regular
  tests/test_pay.py: |
    import unittest

    from payroll.pay import weekly_pay
    from payroll.shift import Shift


    class WeeklyPayTest(unittest.TestCase):
        def test_regular_week(self):
            self.assertEqual(weekly_pay([Shift(540, 1050)] * 5, 1200), 48000)

        def test_overtime_pays_half_again(self):
            self.assertEqual(weekly_pay([Shift(540, 1050)] * 6, 1200), 62400)

        def test_breaks_begin_above_six_and_nine_hours(self):
            for length, paid in [(0, 0), (360, 360), (361, 331), (540, 510), (541, 496)]:
                with self.subTest(length=length):
                    self.assertEqual(weekly_pay([Shift(0, length)], 60), paid)

        def test_shift_past_midnight(self):
            self.assertEqual(weekly_pay([Shift(1320, 120)], 1200), 4800)

        def test_rounds_down_once(self):
            self.assertEqual(weekly_pay([Shift(0, 1)] * 2, 1010), 33)
findings: []
