"""How far to trust a forecast. Every surface shows the verdict that `stage.verdict_on` gives (rule 11)."""
