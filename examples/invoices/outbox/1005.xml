<invoice number="1005"><total currency="EUR">59.90</total></invoice>
