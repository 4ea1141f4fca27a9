module example.com/ladspa

go 1.26.0
