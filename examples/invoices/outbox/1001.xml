<invoice number="1001"><total currency="EUR">19.90</total></invoice>
