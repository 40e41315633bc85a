package shape

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/matryer/is"
)

func TestARequestsSchemaSaysWhatItsTagsSayInTheirOrder(t *testing.T) {
	is := is.New(t)
	const query = `"after":{"type":"integer","minimum":0},`
	want := `{"type":"object","required":["name"],"properties":{` +
		`"name":{"type":"string","description":"Who.","maxLength":5,"examples":["Ana"]},` +
		`"text":{"type":"string","minLength":2,"maxLength":8},` +
		`"count":{"type":"integer","minimum":1,"maximum":100,"default":30},` + query +
		`"flag":{"type":"boolean","default":true},` +
		`"kind":{"type":"string","enum":["red","green"]},` +
		`"id":{"type":"string","format":"uuid"},` +
		`"data":{},` +
		`"inner":{"type":"object","properties":{"note":{"type":"string"}},"additionalProperties":false}}}`
	is.Equal(encode(sampleShape.Request(false)), want)
	is.Equal(encode(sampleShape.Request(true)), strings.Replace(want, query, "", 1))
	is.Equal(encode(sampleShape.Example()), `{"name":"Ana"}`)
}

func TestAnAnswersSchemaRequiresWhatIsNeverOmitted(t *testing.T) {
	type answer struct {
		Items []struct {
			At time.Time `json:"at"`
		} `json:"items"`
		Note *string `json:"note,omitzero"`
	}
	is.New(t).Equal(encode(Answer(reflect.TypeFor[answer](), true)), `{"type":"object","required":["items"],"properties":{`+
		`"items":{"type":"array","items":{"type":"object","required":["at"],"properties":{"at":{"type":"string","format":"date-time"}},"additionalProperties":false}},`+
		`"note":{"type":"string"}},"additionalProperties":false}`)
}
