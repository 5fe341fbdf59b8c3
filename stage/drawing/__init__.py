"""What a lesson describes (marks, readouts, controls) and how that becomes SVG and HTML."""
