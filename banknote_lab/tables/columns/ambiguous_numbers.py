def check_points(grid: object) -> None:
    """Goes once the workbook reader no longer calls it."""
