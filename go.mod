module github.com/ancientos/ancient

go 1.26
