"""Write an audit in each output format. Nothing here knows how the findings were found."""
