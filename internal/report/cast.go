package report

// actor is a person in one Work.
type actor struct {
	node, source int32
	wrote        bool
	opened       bool // an issue
	last         bool // of its Work
}

const worksPerBlock = 1024

// cast holds the actors of every Work, in blocks of ids. A map by id would take five times the memory.
type cast map[int64]*castBlock

type castBlock struct {
	starts [worksPerBlock]int32 // counted from 1
	actors []actor
}

func (c cast) put(work int64, actors []actor) {
	block := c[work/worksPerBlock]
	if block == nil {
		block = &castBlock{}
		c[work/worksPerBlock] = block
	}
	block.starts[work%worksPerBlock] = int32(len(block.actors) + 1)
	block.actors = append(block.actors, actors...)
	block.actors[len(block.actors)-1].last = true
}

func (c cast) of(work int64) []actor {
	block := c[work/worksPerBlock]
	if block == nil || block.starts[work%worksPerBlock] == 0 {
		return nil
	}
	actors, count := block.actors[block.starts[work%worksPerBlock]-1:], 1
	for !actors[count-1].last {
		count++
	}
	return actors[:count]
}
