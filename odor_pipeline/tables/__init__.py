"""Tables in and out, in the forms that people and spreadsheets save them."""
