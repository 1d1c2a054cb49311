package wire

import "strconv"

// AppendJSON appends message, which is our own or has passed Scan, as JSON.
// Both encodings of a frame therefore come from one definition.
func AppendJSON(b []byte, message string) []byte {
	r := NewReader(message)
	return r.appendJSON(b)
}

func (r *Reader) appendJSON(b []byte) []byte {
	switch k, n := r.header(); k {
	case kindBool:
		return strconv.AppendBool(b, n != 0)
	case kindInt:
		return strconv.AppendInt(b, int64(n), 10)
	case kindUint:
		return strconv.AppendUint(b, n, 10)
	case kindFloat32, kindFloat64:
		return strconv.AppendFloat(b, float(k, n), 'g', -1, 64)
	case kindString:
		return appendQuoted(b, r.take(n))
	case kindArray:
		b = append(b, '[')
		for i := range n {
			if i > 0 {
				b = append(b, ',')
			}
			b = r.appendJSON(b)
		}
		return append(b, ']')
	case kindMap:
		b = append(b, '{')
		for i := range n {
			if i > 0 {
				b = append(b, ',')
			}
			b = r.appendJSON(append(appendQuoted(b, r.String()), ':'))
		}
		return append(b, '}')
	}
	return append(b, "null"...)
}

func appendQuoted(b []byte, s string) []byte {
	b = append(b, '"')
	plain := 0
	for i := range len(s) {
		c := s[i]
		if c >= ' ' && c != '"' && c != '\\' {
			continue
		}
		b = append(b, s[plain:i]...)
		plain = i + 1
		switch c {
		case '"', '\\':
			b = append(b, '\\', c)
		case '\n':
			b = append(b, '\\', 'n')
		default:
			b = append(b, '\\', 'u', '0', '0', '0'+c>>4, "0123456789abcdef"[c&15])
		}
	}
	return append(append(b, s[plain:]...), '"')
}
