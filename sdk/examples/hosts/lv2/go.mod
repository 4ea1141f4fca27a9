module example.com/lv2

go 1.26.0
