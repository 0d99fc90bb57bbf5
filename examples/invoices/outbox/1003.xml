<invoice number="1003"><total currency="EUR">39.90</total></invoice>
