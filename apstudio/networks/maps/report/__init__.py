"""A study of a cognitive map as one self-contained HTML file."""

from apstudio.networks.maps.report.document import report_html, write_report

__all__ = ["report_html", "write_report"]
