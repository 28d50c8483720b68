;;; input-test.el --- Keys, pastes and the focus, as a user has them  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; What a package reads from a terminal or from X, and how its cursor looks.

;;; Code:

(require 'support)

(defun input-test-read (keys)
  "Return the descriptions of the raw events that Emacs reads for each of KEYS."
  (let ((results
         (support-play `(,@(mapcar (lambda (key) `(send-keys :keys ,(concat "<f5> " key))) keys)
                         (eval-elisp :code "(reverse seen)"))
                       :init `((defvar seen nil)
                               ,(support-on-key
                                 '(progn (read-key-sequence-vector nil nil t)
                                         (push (key-description (this-single-command-raw-keys))
                                               seen)))))))
    (read (car (last results)))))

(support-deftest input-a-terminal-sends-the-bytes-of-an-xterm
  (should (equal (input-test-read '("C-M-v" "<up>" "C-<right>" "C-;" "<backtab>" "C-SPC" "s-a"))
                 '("C-M-v" "M-O A" "M-[ 1 ; 5 C" "M-[ 2 7 ; 5 ; 5 9 ~" "M-[ Z" "C-@" "s-a"))))

(support-deftest input-a-binding-for-x-alone-does-not-work-on-a-terminal
  (support-holds '((send-keys :keys "<f5> M-n") (check :expectation "two events" :shows "[27 110]")
                   (send-keys :keys "<tab>") (check :expectation "TAB" :hides "on X"))
                 :init (list (support-on-key '(insert (format "%S" (read-key-sequence-vector nil))))
                             (support-on-key '(insert "on X") [tab]))))

(support-deftest input-a-package-decodes-keys-itself
  (support-holds '((send-keys :keys "<up>") (check :expectation "decoded" :shows "own key"))
                 :init (list '(define-key input-decode-map "\eOA" [f5])
                             (support-on-key '(insert "own key")))))

(support-deftest input-escape-stands-apart-from-meta-on-a-terminal
  ;; Modal packages tell the two apart by a short wait, as this does.
  (support-holds '((send-keys :keys "ESC j") (check :expectation "apart" :shows "escape j")
                   (send-keys :keys "M-j") (check :expectation "meta" :shows "escape jmeta"))
                 :init `((let ((escape (lookup-key input-decode-map [?\e])))
                           (define-key input-decode-map [?\e]
                                       (list 'menu-item "" escape :filter
                                             (lambda (map) (if (sit-for 0.01) [escape] map)))))
                         ,(support-on-key '(insert "escape ") [escape])
                         ,(support-on-key '(insert "meta") [?\M-j]))))

(support-deftest input-x-has-named-keys-and-meta-events
  (support-need-x)
  (support-spec "display: graphical")
  (should (equal (input-test-read '("ESC x" "RET" "TAB" "DEL" "C-m" "C-M-v"))
                 '("<escape> x" "<return>" "<tab>" "<backspace>" "RET" "C-M-v"))))

(defun input-test-paste ()
  "Paste a text that typing would change, and see it arrive whole."
  (let ((results (support-play '((paste :text "(ü \"a\n  b") (eval-elisp :code "(buffer-string)")
                                 (paste :text ""))
                               :init '((electric-pair-mode 1)))))
    (should (equal (read (nth 1 results)) "(ü \"a\n  b"))
    (should (string-prefix-p "ERROR" (nth 2 results)))))

(support-deftest input-a-paste-on-a-terminal-is-not-typed
  (input-test-paste))

(support-deftest input-a-paste-on-x-is-not-typed
  (support-need-x)
  (support-spec "display: graphical")
  (input-test-paste))

(support-deftest input-a-pasted-text-cannot-end-the-paste
  (support-holds '((paste :text "a\e[201~\C-kb") (check :expectation "text" :shows "a [201~^Kb"))))

(defun input-test-focus ()
  "See each change of the focus arrive once."
  (support-holds '((eval-elisp :code "(setq seen nil)")
                   (focus :away t) (focus :away t) (focus :frame 0) (focus :away t)
                   (type-text :text "typed")
                   (check :expectation "changes" :shows "typed"
                          :elisp "(equal seen '(t nil t nil))"))
                 :init '((defvar seen nil)
                         (add-function :after after-focus-change-function
                                       (lambda () (push (frame-focus-state) seen))))))

(support-deftest input-a-terminal-reports-the-focus
  (input-test-focus))

(support-deftest input-x-reports-the-focus
  (support-need-x)
  (support-spec "display: graphical")
  (input-test-focus))

(support-deftest input-a-terminals-cursor-is-what-was-last-set
  (let ((results (support-holds
                  '((check :expectation "box" :cursor "box")
                    (eval-elisp :code "(send-string-to-terminal \"\\e[6 q\")")
                    (check :expectation "bar" :cursor "bar")
                    (eval-elisp :code "(setq cursor-type 'hbar)")
                    (check :expectation "a terminal ignores that" :cursor "bar")
                    (eval-elisp :code "(internal-show-cursor nil nil) (insert \"drawn\")")
                    (check :expectation "hidden" :cursor "hidden")))))
    (should-not (support-field (nth 0 results) 'windows 0 'cursor 'shape))
    (should (equal (support-field (nth 2 results) 'windows 0 'cursor 'shape) "bar"))))

(support-deftest input-the-cursor-on-x-is-as-drawn
  (support-need-x)
  (support-spec "display: graphical")
  (support-holds '((check :expectation "box" :cursor "box")
                   (focus :away t) (check :expectation "hollow" :cursor "hollow") (focus :frame 0)
                   (eval-elisp :code "(setq cursor-type '(hbar . 2))")
                   (check :expectation "underline" :cursor "underline")
                   (eval-elisp :code "(setq cursor-type nil)")
                   (check :expectation "hidden" :cursor "hidden"))))

(support-deftest input-a-style-can-say-what-must-not-be-there
  (let ((check (lambda (text &rest evidence) `(check :expectation "it" :styled ,text ,@evidence))))
    (should (equal (support-statuses
                    (support-play
                     (list (funcall check "wrong" :face "bold" :style "foreground default")
                           (funcall check "wrong" :style "not bold")
                           (funcall check "right" :face "bold" :style "foreground default")
                           (funcall check "right" :style "background default, not italic"))
                     :init '((insert (propertize "right " 'font-lock-face 'bold)
                                     (propertize "wrong" 'font-lock-face
                                                 '(bold (:foreground "#aa0000")))))))
                   '("FAILS" "FAILS" "HOLDS" "HOLDS")))))

(support-deftest input-every-key-is-translated
  (support-holds '((type-text :text "aaa") (send-keys :keys "a a M-a")
                   (check :expectation "each" :rows ["bbbbb!"]))
                 :init (list '(keyboard-translate ?a ?b) (support-on-key '(insert "!") [?\M-b]))))

(support-deftest input-quitting-asks-about-active-processes
  (support-holds '((send-keys :keys "C-x C-c")
                   (check :expectation "asked" :shows "Active processes")
                   (send-keys :keys "no RET"))
                 :init '((start-process "brew" nil "sleep" "600"))))

(support-deftest input-long-text-is-typed-without-drawing-each-character
  (support-holds `((type-text :text ,(make-string 300 ?a))
                   (check :expectation "seldom drawn" :elisp "(< pk-drawn 100)"))
                 :init '((defvar pk-drawn 0)
                         (add-function :before pre-redisplay-function
                                       (lambda (_) (setq pk-drawn (1+ pk-drawn)))))))

(provide 'input-test)
;;; input-test.el ends here
