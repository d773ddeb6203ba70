"""Tables in, one offline HTML file out."""
