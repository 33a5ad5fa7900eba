package proxy

var Rewritten = Rules.rewritten
