<invoice number="1002"><total currency="EUR">29.90</total></invoice>
