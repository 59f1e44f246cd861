"""Columns of invented tables, each named in another style, for the questions asked about them."""

from xai_engine.tables.columns import Column, Kind


def number(name, low, high, middle, decimals=0):
    return Column(name=name, kind=Kind.NUMBER, low=low, high=high, middle=middle, decimals=decimals)


def flags(names):
    return [Column(name=name, kind=Kind.FLAG, levels=("0", "1")) for name in names.split()]


def category(name, levels):
    return Column(name=name, kind=Kind.CATEGORY, levels=tuple(levels.split("|")))


def date(name):
    return Column(name=name, kind=Kind.DATE, low=16_000, high=20_000, middle=18_000)


# Columns, classes, target, voters and ids.
TABLES = {
    "claims": (
        [
            category("Sex", "Female|Male"),
            number("DriverAge", 18, 85, 41),
            number("PolicyLength", 3, 60, 12),
            number("PolicyCost", 150, 9000, 900),
            category("ReasonForClaim", "BrokenGlass|Flood|Theft|RearCollision|SideCollision|Other"),
            number("YearsAtCurrentAddress", 0, 30, 5),
            number("NumberOfPreviousClaims", 0, 9, 1),
            number("NumberOfChildren", 0, 6, 1),
            *flags(
                "Married HasDashcam HasMobilePhone OwnsGarage RentsGarage NoActivePolicy Uninsured "
                "LateRenewals PreviousClaimsAbroad DepositGreaterOrEqualThan300 "
                "DepositGreaterOrEqualThan900 YearsDrivingLessThan2 "
                "YearsDrivingGreaterOrEqualThan10 VehicleClassIsCommercial"
            ),
        ],
        ["-1", "1"],
        "GoodDriver",
        ["history", "policy"],
        {"7"},
    ),
    "churn": (
        [
            category("sex", "F|M"),
            number("age", 18, 90, 44),
            number("tenure", 0, 72, 29),
            number("monthly_charges", 18, 120, 70, 2),
            number("annual_income", 9000, 250_000, 48_000),
            number("num_support_calls", 0, 14, 2),
            number("discount_pct", 0, 40, 5),
            number("hoursperweek", 1, 90, 40),
            category("contract", "Month-to-month|One year|Two year"),
            category("city", "Paris|New York|São Paulo|Oslo"),
            category("payment_method", "Credit card|Bank transfer|Mailed cheque"),
            category("tech_support", "No|Yes|No internet"),
            category("plan", "basic|standard|premium"),
            date("signup_date"),
            *flags("is_employed smoker"),
        ],
        ["no", "yes"],
        "churned",
        ["billing", "usage"],
        {"C-0042", "C-0043", "007"},
    ),
    "clinic": (
        [
            number("age", 20, 90, 55),
            number("chol", 120, 560, 240),
            number("HR", 50, 200, 80),
            number("SystolicPressure", 90, 200, 130),
            number("weight_kg", 40, 160, 78, 1),
            number("number_of_prior_operations", 0, 20, 1),
            number("days_in_hospital", 0, 400, 4),
            number("temp_change", -3, 4, 0, 1),
            number("x1", 0, 1, 0.5, 3),
            category("stage", "1|2|3"),
            *flags("woman asthma emergency elective"),
        ],
        ["discharged", "readmitted", "transferred"],
        "outcome",
        [],
        set(),
    ),
    "library": (
        [
            number("ReaderAge", 12, 90, 34),
            number("number_of_past_thefts", 0, 20, 1),
            number("months_on_waitlist", 0, 40, 2),
            number("YearsSinceLastRenewal", 0, 15, 1),
            number("BookPageCount", 20, 900, 300),
            number("fines", 0, 90_000, 20),
            number("deductible", 0, 2000, 500),
            category("branch", "Harbour|Uptown|Airport"),
            *flags("female male burglary forgery lapsed single FrequentTraveller"),
        ],
        ["0", "1"],
        "y",
        [],
        set(),
    ),
    "parcels": (
        [
            number("order_total", 5, 3_000_000, 70),
            number("transithrs", 1, 400, 30),
            number("wait_min", 0, 240, 10),
            number("dep_hour", 0, 23, 13),
            number("co2_kg", 0, 90, 4),
            number("stops", 0, 30, 3),
            number("stops_on_route", 0, 20, 1),
            number("LATE_PMTS", 0, 12, 0),
            number("complaints_last_90_days", 0, 9, 0),
            number("van_year", 1995, 2025, 2016),
            number("KPI", 0, 100, 60),
            category("origin", "CA|TX|NY"),
            category("dest", "CA|TX|NY"),
            category("weather", "clear|rain|fog"),
            category("supplier", "China|Mexico|Turkey"),
            category("gearbox", "manual|auto"),
            category("dock", "A|B|C"),
            category("cover", "None|Partial|Total"),
            *flags("insured PartTime paperless calibrated imported lives_on_site"),
            *flags("wrap_plastic wrap_foil signature_enabled"),
        ],
        ["0", "1"],
        "damaged",
        [],
        set(),
    ),
    "gates": (
        [number("fan_in", 0, 40, 3), number("depth", 0, 90, 9), category("type", "NAND|XOR|DFF")],
        ["normal", "trojan"],
        "class",
        ["rarity"],
        {"U12", "core/alu.sum[3]", "\\mem[0][1]", "trigger"},
    ),
}
