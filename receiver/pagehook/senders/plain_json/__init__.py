"""kind = "json": anything that can POST. JMESPath says where each field is."""
