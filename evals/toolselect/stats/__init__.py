"""Paired tests and verdicts. Nothing here does input or output, or imports another package of toolselect."""
