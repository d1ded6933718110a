from pathlib import Path

# Outside test sets lie beside the checkout.
SHARED = Path(__file__).resolve().parents[2] / "shared"
