"""What an audit yields: the finding codes, the table of findings and the models of the report."""
