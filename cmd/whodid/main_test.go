package main

import (
	"testing"

	"github.com/whodid/whodid/internal/testenv/script"
)

func TestMain(m *testing.M) { script.Main(m) }

func TestScenarios(t *testing.T) { script.Run(t, "testdata", nil) }
