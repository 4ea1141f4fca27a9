module example.com/frei0r

go 1.26.0
