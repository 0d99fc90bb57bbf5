<invoice number="1004"><total currency="EUR">49.90</total></invoice>
